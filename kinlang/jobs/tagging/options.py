"""The choices of `kinlang train`. The command line imports this, so it stays light."""

from typing import Literal

Method = Literal["auto", "tnt"]
