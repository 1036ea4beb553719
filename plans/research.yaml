name: research
description: Researches ${subject} in this repository from three sides, tries to refute the findings, and changes nothing.
budget: { max_workers: 3 }
tasks:
  - id: definition
    agent: claude
    prompt: 'Find where this is defined and implemented in the repository, and explain how it works: ${subject}'
  - id: usage
    agent: claude
    prompt: 'Find what uses or configures this in the repository, and what each use relies on: ${subject}'
  - id: evidence
    agent: claude
    prompt: 'Find what the tests, the documentation and the git history of the repository say about this: ${subject}'
  - id: refute
    agent: claude
    depends_on: [definition, usage, evidence]
    needs: any
    prompt: |
      Independent searches reported on this: ${subject}

      Try to refute each of their claims. Read again every file and line that they cite, and count a claim that you
      still doubt as refuted. End with a short answer that rests only on the claims that stood.
