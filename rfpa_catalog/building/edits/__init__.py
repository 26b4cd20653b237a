"""A person's edits: values that JSON holds, applied to a `Building` from which all else is derived again."""
