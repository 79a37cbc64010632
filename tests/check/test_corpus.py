import ssg
from ssg.check import check


def test_the_site_of_all_real_logs_passes(corpus, tmp_path):
    built = ssg.build(corpus, tmp_path, all=True)
    report = check(tmp_path, jobs=2)
    assert report.findings == ()
    assert report.pages > len(built.pages) > 0
