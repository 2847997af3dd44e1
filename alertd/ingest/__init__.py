"""Where material comes from: files, streams, the schedule, and the cutter."""
