"""`brain report`."""

import webbrowser
from pathlib import Path

import click

from brain import Brain, InputError
from brain._senses.files import local_folder
from cortex._command import Result, command
from cortex._output import warn


@command("report", example="brain report --open\nbrain report ~/Desktop/shop.html")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--open", "show", is_flag=True, help="Open the page in your browser.")
def main(brain: Brain, file: Path | None, show: bool) -> Result:
    """Write one HTML page of what has been learned. It needs no server and no network.

    FILE is local/report.html in the brain unless given, which keeps it out of git. With - it is printed.
    """
    if show and file == Path("-"):
        raise click.UsageError("--open needs a file, and - names none.")
    if file and file.is_file() and file.stat().st_size and file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{file} exists and is not a page, so it is left alone. Name an .html file.")
    page = brain.report()
    if file == Path("-"):
        return Result({"html": page}, page)
    path = (file or Path(local_folder(brain.path), "report.html")).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    size = path.write_bytes(page.encode(errors="replace"))
    if show and not webbrowser.open(path.as_uri()):
        warn("No browser could be started. Open the file yourself, or name a browser in BROWSER.")
    return Result({"path": path, "bytes": size}, f"Wrote {path} ({size / 1000:,.0f} kB)")


if __name__ == "__main__":
    main()
