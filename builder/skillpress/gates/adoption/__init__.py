"""How a catalog's policy bends the rules: severities, waivers, a baseline, patterns of its own."""
