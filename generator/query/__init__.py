"""`crewrift-gen query`: SQL over the tables of an archive's reports, and of folders that are in no report."""
