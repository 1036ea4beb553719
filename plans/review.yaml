name: review
description: Reviews the last commit, and changes nothing.
tasks:
  - id: review
    agent: claude
    prompt: Review the last commit of this repository. List each defect that you find, with its file and line.
