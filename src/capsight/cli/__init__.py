"""The `capsight` command. Each subcommand imports its machinery only when it runs."""

import atexit
import gc
import io
import signal
import sys
from importlib import import_module
from keyword import iskeyword

import typer

from capsight.errors import NO_RUNTIME, InputError, explain

# Each is the function of that name in the module of that name.
COMMANDS = (
    *("demo", "scan", "review", "report", "batch", "teach", "export"),
    *("train", "import", "evaluate", "score", "compare", "audit", "reproduce", "info"),
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # names in any script, on any console
    # Imports make many lasting objects. Sweeping them again and again slows the start and the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Asked to end, it clears up as it does after Ctrl+C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app = typer.Typer(
        help="Find bleeding, ulcers and tumors in capsule endoscopy studies.\n\n"
        "Research software, not a medical device. Nothing leaves this machine.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for name in [name for name in COMMANDS if name in sys.argv[1:2]] or COMMANDS:
        word = name + "_" * iskeyword(name)
        app.command(name)(getattr(import_module(f"capsight.cli.{word}"), word))
    try:
        app(prog_name="capsight")
    except (InputError, OSError, ImportError) as error:
        if isinstance(error, ImportError) and explain(error) != NO_RUNTIME:
            raise
        print(f"capsight: {explain(error)}", file=sys.stderr)
        sys.exit(2)
