"""Reads the bot's Markdown as a person would."""

import re


def unescaped(text):
    return re.sub(r"\\([^\w\s]|_)", r"\1", text)


def table_in(record):
    """The cells, by row ID."""
    text = record.partition("### Review Decision Record")[2].partition("**Reply**")[0]
    lines = re.findall(r"^\| ([CIN]\d+ \|.*) \|$", text, re.MULTILINE)
    return {cells[0]: cells for cells in ([c.strip() for c in re.split(r"(?<!\\)\|", line)] for line in lines)}


def decisions_in(table):
    return {row: cells[-2].split()[0] for row, cells in table.items() if cells[-2]}
