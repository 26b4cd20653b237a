"""A catalog over HTTP: `app.create_app` stands alone, and `router.library_router` goes into another app."""
