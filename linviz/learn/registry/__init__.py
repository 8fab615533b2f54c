"""Everything that a user can choose by name, with its traits.

The window, the command line and experiment files all read these tables, so an entry here is all
that a new loss, model or representation needs beside its own code.
"""
