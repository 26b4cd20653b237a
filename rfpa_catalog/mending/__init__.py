"""A person's edits as changes: the floor that they are made on, and what they make of the stored plans."""
