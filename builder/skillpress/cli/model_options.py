"""Options of the commands that ask a language model. No repository can set them."""

from typing import Annotated

import typer

DEFAULT_SECONDS = 120.0

LlmCommand = Annotated[
    str | None,
    typer.Option(
        "--llm-command",
        envvar="SKILLPRESS_LLM_COMMAND",
        metavar="COMMAND",
        help="A program that reads a prompt on stdin and prints the reply.",
    ),
]
LlmUrl = Annotated[
    str | None,
    typer.Option(
        "--llm-url",
        envvar="SKILLPRESS_LLM_URL",
        metavar="URL",
        help="An OpenAI-compatible endpoint. Its key is read from SKILLPRESS_LLM_KEY.",
    ),
]
LlmModel = Annotated[
    str | None,
    typer.Option(
        "--llm-model",
        envvar="SKILLPRESS_LLM_MODEL",
        metavar="NAME",
        help="The model to ask at that endpoint.",
    ),
]
LlmTimeout = Annotated[
    float,
    typer.Option(
        "--llm-timeout",
        min=0.1,
        metavar="SECONDS",
        help="The limit for one reply, retries included.",
    ),
]
