"""Every use of ffmpeg."""
