"""Users' SQL expressions over one row of `seats`. They come from files that others may edit, so none is trusted."""
