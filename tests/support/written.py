"""Where a store with no bucket writes its reports."""

from thinkaloud.store.files import report_key, study_report_key


def report_path(store, interview_id):
    return store.folder / report_key(interview_id)


def study_report_path(store, handle):
    return store.folder / study_report_key(handle)
