name: eltool check
description: Builds eltool, and checks that what you ship will load. Findings become annotations.
inputs:
  paths:
    description: Files, folders, packages or images, one on each line. A line may be a glob.
    required: true
  options:
    description: Options of `eltool check`. Quotes keep spaces in an option, and nothing is expanded.
    default: ''
runs:
  using: composite
  steps:
    - name: Build eltool
      shell: bash
      run: make -s -j"$(nproc)" -C "$GITHUB_ACTION_PATH/../../.." deps all BUILD="$RUNNER_TEMP/eltool"
    # An input that stood in the command itself would be run as code.
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/run" "$RUNNER_TEMP/eltool/eltool" "$PATHS" "$OPTIONS"'
