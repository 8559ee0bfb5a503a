//! Discovery, parsing, variables, trust and settings.
