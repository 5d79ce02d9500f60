"""Why a skill is not found, and what to write instead."""
