from django.urls import path

from sigstudy.uploads.views import capture, correcting, finished, preview, receiving, tables, tasks

app_name = "uploads"
urlpatterns = [
    path("", receiving.new, name="new"),
    path("columns/<slug:variety>/forget/", correcting.forget_columns, name="forget_columns"),
    path("capture/<int:session_id>/", capture.pad, name="capture"),
    path("runs/<int:run_id>/", finished.of_run, name="of_run"),
    path("<int:upload_id>/", finished.detail, name="detail"),
    path("<int:upload_id>/more/", receiving.more, name="more"),
    path("<int:upload_id>/files/", preview.files, name="files"),
    path("<int:upload_id>/confirm/", preview.confirm, name="confirm"),
    path("<int:upload_id>/discard/", preview.discard, name="discard"),
    path("<int:upload_id>/reading/<slug:variety>/", correcting.reading, name="reading"),
    path("<int:upload_id>/columns/<slug:variety>/", correcting.columns, name="columns"),
    path("<int:upload_id>/pattern/", correcting.pattern, name="pattern"),
    path("<int:upload_id>/dates/", correcting.dates, name="dates"),
    path("<int:upload_id>/writers/", correcting.writers, name="writers"),
    path("<int:upload_id>/encoding/", correcting.encoding, name="encoding"),
    path("<int:upload_id>/order/", correcting.order, name="order"),
    path("<int:upload_id>/undo/", finished.undo, name="undo"),
    path("<int:upload_id>/move/", finished.move, name="move"),
    *tasks.urlpatterns,
    *tables.urlpatterns,
]
