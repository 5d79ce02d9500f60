"""Running a skill's golden cases, and weighing stored results."""
