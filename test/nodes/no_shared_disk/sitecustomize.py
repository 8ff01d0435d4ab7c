"""Keeps every node but ida out of one folder, as if they ran on other hosts."""

import errno
import os
import sys

PRIVATE = os.environ["ZAP_TEST_PRIVATE"]


def refuse(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and PRIVATE in str(arguments[0]):
        raise PermissionError(errno.EACCES, "Not on this host")


if {"capture", "parser", "planner", "verifier", "viewer"} & set(sys.orig_argv):
    sys.addaudithook(refuse)
