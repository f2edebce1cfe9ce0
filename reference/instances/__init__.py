"""Problems to run the learner on: random families, named instances, importers and adversaries."""
