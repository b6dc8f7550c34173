from django import template

from sigstudy.server.backup_schedule import last_failure

register = template.Library()
register.simple_tag(last_failure, name="backup_failure")
