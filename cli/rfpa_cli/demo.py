"""`rfpa demo`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from rfpa_cli.options import ForceOption, Format, FormatOption, open_catalog
from rfpa_cli.output import PLAN_COLUMNS, check_files, note, note_search, print_rows, progress, write_file

app = typer.Typer()
PHRASE = "two-bed plans with south balcony"


@app.command()
def demo(
    context: typer.Context,
    html: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the gallery.")] = Path(
        "rfpa-demo.html"
    ),
    force: ForceOption = False,
    catalog: Annotated[
        str | None, typer.Option(metavar="FOLDER|ADDRESS", help="The default is a catalog of its own.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Load a sample library, search it, and write a gallery.

    It has a catalog of its own, whatever RFPA_CATALOG says. The first run fetches Neo4j (123 MB).
    """
    from rfpa_catalog.demo import write_block, write_library
    from rfpa_catalog.server import default_folder

    check_files(html, force=force)
    catalog = catalog or context.find_root().params["catalog"] or str(default_folder().with_name("demo"))
    with open_catalog(catalog) as library, tempfile.TemporaryDirectory() as folder:
        with progress("Reading the sample library; the first run also compiles the kernels"):
            files = [*write_library(folder), write_block(Path(folder) / "weir-walk.geojson")]
            report = library.ingest(*files, project="demo", uploaded=True)
        for failure in report.failed:
            note(f"Failed: {failure['source']}: {failure['reason']}")
        everything = library.select(project="demo")
        note(f"The demo catalog has {len(everything)} dwellings. Asking for “{PHRASE}”.")
        found = library.find(PHRASE, project="demo")
        note_search(found)
        print_rows(found, format, noun="plan", columns=PLAN_COLUMNS, shown=len(found))
        write_file(html, library.gallery(everything, title="The demo library"), force=force)
    note(f'Open it in a browser. Then try:  rfpa find "studio with balcony" --catalog "{catalog}"')
    if report.failed:
        raise typer.Exit(1)
