#!/bin/sh
# Gradescope runs this in /autograder. Only staff see what it prints.
mkdir -p results
chmod +x source/asmlab
source/asmlab test source/assignment submission --format gradescope > results/results.json
if [ ! -s results/results.json ]; then
  echo '{"score": 0, "output": "This was NOT marked, because the grader failed. Tell your course staff."}' \
    > results/results.json
fi
