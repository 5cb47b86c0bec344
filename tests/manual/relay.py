"""Stands in for the `goldsift` program, and has the test's process run the command.

A process of its own for each of the manual's commands would load the libraries and the NER model
a hundred times.
"""

import json
import os
import socket
import sys

with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(os.environ["MANUAL_RELAY"])
    socket.send_fds(connection, [b"."], [0, 1, 2])
    connection.sendall(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode())  # noqa: PTH109
    connection.shutdown(socket.SHUT_WR)
    sys.exit(int(connection.recv(8) or 99))
