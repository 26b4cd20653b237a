"""The sizes past which a request is refused."""

BODY_BYTES = 2**20  # of any request but an upload
UPLOAD_BYTES = 2 * 2**30
UPLOAD_FILES = 500  # each is open while it is received; more go in a zip
UPLOAD_NESTING = 32  # parts of an uploaded file's path
FORM_FIELDS = 30
UPLOADS_AT_ONCE = 8  # being received, waiting or being read
FAILED_UPLOAD_DAYS = 7  # for which the files of a job that failed are kept, to be tried again
OUTLINE_BYTES = 32 * 2**20
OUTLINE_SECONDS = 60
RANKED_PLANS = 100  # similar or fitting
PAGE_ROWS = 500
EXPORTED_PLANS = 10_000
EXPORTED_ROWS = 100_000
QUERY_ROWS = 10_000
QUERY_SECONDS = 10
