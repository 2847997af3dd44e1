"""Signal models: spectra, speech activity and BIC cuts."""
