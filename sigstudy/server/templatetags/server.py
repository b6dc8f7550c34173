from django import template

from sigstudy.server.backup_schedule import last_failure
from sigstudy.studies.scrubbing import unfinished_erasure

register = template.Library()
register.simple_tag(last_failure, name="backup_failure")
register.simple_tag(unfinished_erasure)
