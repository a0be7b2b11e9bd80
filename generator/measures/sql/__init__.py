"""Users' SQL over the tables: their own metrics, and `crewrift-gen query`."""
