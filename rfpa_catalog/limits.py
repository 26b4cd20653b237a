"""The sizes past which input is refused. Each is well above real use."""

FILE_BYTES = 4 * 2**30
UNZIPPED_BYTES = 8 * 2**30
ZIP_MEMBERS = 2_000_000
ZIP_NESTING = 3
ZIP_RATIO = 200  # unzipped size to zipped size
PIXELS = 64_000_000
ROOMS = 250  # in one dwelling
SPACES = 50_000  # in one building
CORNERS = 10_000  # of one room
PHRASE_LENGTH = 500
