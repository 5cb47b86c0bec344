from .creation import back_up as back_up
from .restoration import restore as restore
