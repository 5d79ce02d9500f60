"""What of a skill is searched."""

from skillpress.formats.index import IndexCard
from skillpress.formats.record import SkillRecord


def card_of(record: SkillRecord) -> IndexCard:
    return IndexCard(
        id=record.id,
        name=record.name,
        description=record.description,
        tier=record.tier,
        version=record.version,
        when_to_use=record.when_to_use,
        tags=record.tags,
        triggers=(*record.triggers, *record.keywords),
        modalities=record.modalities,
        model_invocable=record.model_invocable,
        deprecated=record.lifecycle == "deprecated",
        replacement=record.replacement,
    )


def listing(card: IndexCard) -> str:
    """What an agent reads when it chooses a skill."""
    return "\n".join(filter(None, [card.description, card.when_to_use]))


def card_fields(card: IndexCard) -> tuple[str, str, str]:
    return card.name, listing(card), "\n".join((*card.triggers, *card.tags))


def embedded_text(card: IndexCard) -> str:
    return f"{card.name.replace('-', ' ')}: {listing(card)}"
