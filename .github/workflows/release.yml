# Publishes the project's own skills as a signed catalog, with each tag.
name: Release

on:
  push:
    tags: ["v*", "!v*.*-*"]

permissions: {}

concurrency:
  group: release

jobs:
  release:
    name: Release
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to publish the release
      id-token: write # to sign keyless
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] actionlint 1.7 refuses `$/`
        with:
          mode: release
          path: skills
