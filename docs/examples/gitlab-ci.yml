# Save this as .gitlab-ci.yml. Set the CI/CD variable SKILLPRESS_SOURCE to what pip should install,
# pinned to a commit: git+https://<your copy of Skillpress>@<commit>
# A merge request can edit this file, so name it and skillpress.toml in CODEOWNERS.

variables:
  GIT_DEPTH: "0"

default:
  image: python:3.13
  before_script:
    # -I keeps the repository's own files from being imported.
    - python -I -m pip install --quiet "$SKILLPRESS_SOURCE"

skillpress:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # In a fork's own pipeline, origin is the fork; run the pipeline in the parent project.
    - git fetch --tags origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/skillpress/base"
    - skillpress check --ref HEAD --base refs/skillpress/base

# Delete this job unless the skills may be seen by whoever can see the project's Pages site.
pages:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - skillpress build --out public --url "$CI_PAGES_URL" --repository "$CI_PROJECT_URL"
  artifacts:
    paths: [public]
