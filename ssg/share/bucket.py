"""One page, under a name that cannot be guessed, in a bucket of S3 or a compatible store."""

import base64
import datetime as dt
import hashlib
import os
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from ssg.settings import lifetime
from ssg.share.destination import Destination, Location, Outlook, Parcel, file_of
from ssg.share.errors import ShareError, UnconfirmedError
from ssg.share.programs import without_credentials
from ssg.share.share_list import Share


class Bucket(Destination):
    """`address` is `s3://NAME/PREFIX/`. The link is signed, unless the bucket is served at `base_url`."""

    kind = "s3"
    formats = ("html",)
    remains = "All its versions went with it. Downloads, caches, backups and replicas of the bucket may remain."

    def __init__(
        self, address: str, *, base_url: str = "", expires: str = "", endpoint: str = "", profile: str = ""
    ) -> None:
        try:
            import boto3
        except ImportError:
            raise ShareError("--to s3 needs boto3. Install ssg again with its [s3] extra.") from None
        self._address, self._base_url = address, base_url
        self._bucket, _, self._prefix = address.removeprefix("s3://").partition("/")
        self._seconds = int(lifetime(expires or "7d").total_seconds())
        with self._asking():
            is_known = profile and not os.environ.get("AWS_PROFILE") and profile in boto3.Session().available_profiles
            session = boto3.Session(profile_name=profile if is_known else None)
            self._client = _client(session, self._bucket, endpoint)
            self._credentials: Any = session.get_credentials()
        endpoint = "" if _is_amazon(self._client) else without_credentials(self._client.meta.endpoint_url)
        self.place = f"{address} at {urlsplit(endpoint).netloc}" if endpoint else address
        self.route = {"bucket": address, "endpoint": endpoint, "profile": os.environ.get("AWS_PROFILE", "")}

    def look(self) -> Outlook:
        policy, versioning = self._try("get_bucket_policy_status"), self._try("get_bucket_versioning")
        is_public = bool(policy and policy.get("PolicyStatus", {}).get("IsPublic"))
        if is_public:
            audience = "The bucket's policy is public, so anyone who has the link may be able to read it for good."
        elif self._base_url:
            audience = f"Whoever {self._base_url} lets in can read it with the link; ssg cannot tell who that is."
        else:
            audience = f"Anyone who has the link can read it. {self.afterword()}"
        return Outlook(
            f"a page in {self.place}",
            f"{audience} Whoever can read the bucket can read it too.",
            keeps_revisions=versioning is None or "Status" in versioning,
            is_public=None if is_public else False,
            is_brief=not self._base_url and self._lasts() != self._seconds,
        )

    def find(self, key: str, listed: Share | None) -> Location | None:
        if not listed:
            return None
        with self._asking():
            try:
                self._client.head_object(Bucket=self._bucket, Key=self._key(listed.name))
            except self._client.exceptions.ClientError as error:
                if _status(error) == 404:
                    return None
                if _status(error) != 403:  # A refusal does not show that the page is gone.
                    raise
        return Location(listed.name, self._link(listed.name))

    def put(self, share: Share, parcel: Parcel) -> str:
        data = parcel.html.encode()
        with self._asking(changes=True):
            # With no ACL an object is private, and most buckets refuse any.
            self._client.put_object(
                Bucket=self._bucket,
                Key=self._key(share.name),
                Body=data,
                ContentType="text/html; charset=utf-8",
                ContentMD5=base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode(),
                CacheControl="private, no-cache",
            )
        if not self._base_url:
            self.route = self.route | {"signed": self.afterword()}
        return self._link(share.name)

    def delete(self, location: Location) -> bool:
        key = self._key(location.name)
        was_there = self._try("head_object", Key=key) is not None
        with self._asking(changes=True):
            is_versioned = self._client.delete_object(Bucket=self._bucket, Key=key).get("DeleteMarker")
        # Where the bucket keeps versions, that has only hidden the page.
        while listing := self._try("list_object_versions", Prefix=key):
            versions = [it for it in listing.get("Versions", []) + listing.get("DeleteMarkers", []) if it["Key"] == key]
            if any(self._try("delete_object", Key=key, VersionId=it["VersionId"]) is None for it in versions):
                is_versioned = True
                break
            if not (versions and listing.get("IsTruncated")):
                return was_there or bool(listing.get("Versions"))
        if is_versioned:
            advice = "It takes s3:ListBucketVersions and s3:DeleteObjectVersion, and no object lock."
            raise ShareError(f"The link no longer works, but {self.place} keeps versions of the page. {advice}")
        return was_there

    def link_to_print(self, share: Share) -> str:
        if self._base_url:
            return share.link
        with self._asking():
            where = {"Bucket": self._bucket, "Key": self._key(share.name)}
            return self._client.generate_presigned_url("get_object", where, ExpiresIn=self._seconds)

    def afterword(self) -> str:
        if self._base_url:
            return ""
        lasts = self._lasts()
        end = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=self._seconds if lasts is None else lasts)
        until = f"The link works until {end:%Y-%m-%d %H:%M} UTC"
        if lasts is None:
            return f"{until} at the latest: it ends with the temporary credentials that sign it, often within hours."
        return f"{until}." if lasts == self._seconds else f"{until}, when the temporary credentials that sign it end."

    def _lasts(self) -> int | None:
        """For how many seconds a link that is signed now works. None if its credentials do not say when they end."""
        with self._asking():
            is_temporary = bool(self._credentials.get_frozen_credentials().token)
        if ends_within := getattr(self._credentials, "refresh_needed", None):
            return bisect_left(range(self._seconds), True, key=ends_within)
        return None if is_temporary else self._seconds

    def _key(self, name: str) -> str:
        return self._prefix + file_of(name)

    def _link(self, name: str) -> str:
        return (self._base_url or self._address) + file_of(name)

    def _try(self, operation: str, **parameters: str) -> Any:
        """The reply, or None if there is no such thing, or the store or the user's rights do not have the operation."""
        with self._asking():
            try:
                return getattr(self._client, operation)(Bucket=self._bucket, **parameters)
            except self._client.exceptions.ClientError as error:
                if _status(error) not in (400, 403, 404, 405, 501):
                    raise
        return None

    @contextmanager
    def _asking(self, *, changes: bool = False) -> Iterator[None]:
        from botocore import exceptions

        try:
            yield
        except (exceptions.BotoCoreError, exceptions.ClientError, RuntimeError, ValueError) as error:
            said = without_credentials(" ".join(str(error).split()))
            if isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError) or _status(error) >= 500:
                cause = f"{self._address} gave no usable reply ({said}). Check the network, and run the command again."
                raise (UnconfirmedError if changes else ShareError)(cause) from None
            advice = "Check `bucket`, and your AWS profile's credentials, endpoint and rights."
            raise ShareError(f"{self._address} cannot be used ({said}). {advice}") from None


def _client(session: Any, bucket: str, endpoint: str) -> Any:
    """For the bucket's own region, since a link that is signed for another does not open."""
    from botocore.config import Config

    # Many compatible stores refuse the checksums that boto3 adds by default.
    config = Config(signature_version="s3v4", request_checksum_calculation="when_required", connect_timeout=10)
    client = session.client("s3", endpoint_url=endpoint or None, config=config)
    try:
        reply = client.head_bucket(Bucket=bucket)
    except client.exceptions.ClientError as error:
        if _status(error) != 403:  # One may be allowed to write under a prefix, and not to list the bucket.
            raise
        reply = error.response
    if not _is_amazon(client):
        return client
    region = reply["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region")
    return session.client("s3", region_name=region, config=config.merge(Config(s3={"addressing_style": "virtual"})))


def _is_amazon(client: Any) -> bool:
    return urlsplit(client.meta.endpoint_url).netloc.endswith(".amazonaws.com")


def _status(error: Exception) -> int:
    return (getattr(error, "response", None) or {}).get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
