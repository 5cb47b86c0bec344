"""Looking at queues and managing them. `drawing` adds the commands that fill one."""

import typer

commands = typer.Typer()
queue = typer.Typer(help="Draw, inspect and manage review queues.", no_args_is_help=True)
commands.add_typer(queue, name="queue")
