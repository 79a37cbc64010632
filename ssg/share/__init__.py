"""Takes finished files to a destination, and back. It is the only code that reaches the network.

One conversation goes to a `Destination`: `prepare`, ask the user, `send`; later `remove`.
A site goes to a `Branch`: `plan_site`, ask the user, `publish_site`. Nothing changes before `send` or `publish_site`.
"""

from ssg.share.branch import Branch
from ssg.share.choosing import base_url_for, choose_destination, pages_branch, require_allowed, usual_place_of
from ssg.share.destination import Destination, Outlook, Parcel
from ssg.share.errors import ShareError, StoppedError
from ssg.share.gist import Gist
from ssg.share.pages import Pages
from ssg.share.plan import SharePlan
from ssg.share.pr import PullRequest
from ssg.share.share_list import Share, one_at_a_time, shares
from ssg.share.sharing import Offer, Removed, Sent, prepare, remove, send
from ssg.share.site import SitePlan, plan_site, publish_site

__all__ = [
    "Branch",
    "Destination",
    "Gist",
    "Offer",
    "Outlook",
    "Pages",
    "Parcel",
    "PullRequest",
    "Removed",
    "Sent",
    "Share",
    "ShareError",
    "SharePlan",
    "SitePlan",
    "StoppedError",
    "base_url_for",
    "choose_destination",
    "one_at_a_time",
    "pages_branch",
    "plan_site",
    "prepare",
    "publish_site",
    "remove",
    "require_allowed",
    "send",
    "shares",
    "usual_place_of",
]
