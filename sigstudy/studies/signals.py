"""What the apps above this one must follow. Each is sent under the study's lock, with the study as sender."""

from django.dispatch import Signal

data_changed = Signal()  # the input of analyses is no longer what it was
record_edited = Signal()  # by hand; `before` has the changed fields' old values, or the variables' names
signatures_changed = Signal()  # those of `subject_ids` were edited or removed by hand
signatures_moving = Signal()  # `signatures` are about to be given to the subject `target`
removing = Signal()  # all that comes from `removal` must go, while its subjects and signatures still exist
weighing_removal = Signal()  # each receiver lists the work of others than `user` that `removal` would destroy
purging = Signal()  # no copy of the database may keep `subject_ids`; None: no earlier copy may stay
variable_removed = Signal()  # nothing may keep the values of the variable `name`
variable_withheld = Signal()  # no analysis may; each receiver counts the finished ones that held them
tasks_renamed = Signal()  # all recordings of each task in `names` were given its new name
ink_replaced = Signal()  # the signatures `ids` have other points now, so nothing worked out from them holds
catching_up = Signal()  # a command begins, perhaps the first of a new release; sent without the lock
