"""Will the skill load, everywhere?"""

from skillpress.gates.structure import fields, files, frontmatter, identity, links, spec

RULES = (
    *frontmatter.RULES,
    *spec.RULES,
    *fields.RULES,
    *links.RULES,
    *files.RULES,
    *identity.RULES,
)
