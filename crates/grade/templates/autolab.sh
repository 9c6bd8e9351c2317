#!/bin/sh
# Autolab runs this beside the hand-in. Students see all that it prints, and an error could quote
# a hidden test, so errors are dropped.
mkdir -p .asmlab/hand-in
for file in *; do
  case $file in
    Makefile | autograde-Makefile | autograde.tar | settings.json) ;;
    *) cp -RP -- "$file" .asmlab/hand-in/ ;;
  esac
done
cd .asmlab || exit
./asmlab test assignment hand-in --format autolab > feedback 2> /dev/null
cat feedback
[ -s feedback ] || echo "This was NOT marked, because the grader failed. Tell your course staff."
