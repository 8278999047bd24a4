# The quick part of `make lint`, with the tools that it installs. `make hooks` turns this on.
repos:
  - repo: local
    hooks:
      - id: clang-format
        name: clang-format
        entry: clang-format-22 -i
        language: system
        files: \.(h|cc)$
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types_or: [python, pyi]
      - id: layers
        name: the order of the folders
        entry: scripts/check-layers
        language: system
        pass_filenames: false
        files: \.(h|cc)$
