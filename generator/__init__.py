"""Reports on Crewrift episodes. docs/architecture.md describes the layers."""
