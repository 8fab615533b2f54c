"""Everything that is read or written: data sets, downloads, experiments and exports. No Qt."""
