from django import template

from playground.apps.lessons import wording

register = template.Library()

register.filter("in_language", wording.in_language)
register.filter("prose", wording.prose)
