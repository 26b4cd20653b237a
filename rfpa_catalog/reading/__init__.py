"""From files to plans: finding the files, choosing a loader, and assembling what it hands over."""
