import sys

# gensim has no build for later Pythons, so .ci/run runs these on 3.13.
collect_ignore_glob = ["*"] if sys.version_info >= (3, 14) else []
