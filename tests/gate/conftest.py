from tests.share.fixtures import bucket, github, gitlab, origin, own_command, s3_server, sealed  # noqa: F401
