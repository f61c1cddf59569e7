def redirect(): pass
def aggregator(): pass
