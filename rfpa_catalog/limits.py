"""The sizes past which input is refused. Each is well above real use. Those of HTTP are in `rfpa_web`."""

FILE_BYTES = 4 * 2**30  # also what an .ifczip unzips to
SECONDS_A_FILE = 120.0
SECONDS_A_MEGABYTE = 5.0  # on top of that

# A zip and all the zips within it count together.
UNZIPPED_BYTES = 8 * 2**30
ZIP_MEMBERS = 2_000_000
ZIP_NESTING = 3
ZIP_RATIO = 200  # unzipped size to zipped size
ZIP_RATIO_FROM = 2**24  # bytes: what unzips to less may have any ratio

# A Parquet, MATLAB or Excel file unpacks to at most FILE_BYTES, and ZIP_RATIO times its size.
PACKED_RATIO_FROM = 2**28  # bytes: what unpacks to less may have any ratio, for repeated flats pack well
SHEET_ROWS = 1_048_576  # of a workbook's sheet, as in Excel

PIXELS = 64_000_000
SVG_ELEMENTS = 5_000  # in a generator's plan, which has a few dozen
SVG_NESTING = 100

DXF_BYTES = 256 * 2**20
DWG_BYTES = 64 * 2**20
DXF_ENTITIES = 2_000_000  # of a DWG too, once every block is put in its place
DXF_NESTING = 32  # of blocks and xrefs
XREFS = 200  # files that one drawing draws in
PDF_BYTES = 512 * 2**20
PDF_PAGES = 2_000
PDF_STROKES = 2_000_000  # and other objects, on one page
PDF_NESTING = 32  # of forms
WALL_PIXELS = 30_000_000  # of the raster on which walls that are filled with strokes are found
STROKE_POINTS = 20_000_000  # of all a drawing's strokes and fills, with curves flattened

ROOMS = 250  # in one dwelling
SPACES = 50_000  # in one building
CORNERS = 10_000  # of one room
COORDINATE = 1e9  # m from the origin, in an SVG or an edit
PHRASE_LENGTH = 500

EDITS = 5_000  # of one building
EDITS_AT_ONCE = 500
EDIT_ROOMS = 1_000  # that one edit names
EDIT_POINTS = 500  # of a traced outline or a dividing line
STOREYS = 100_000  # from storey 0, in an edit
