from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models


class Provider(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="providers")
    name = models.CharField(max_length=100)
    preset = models.CharField(max_length=20)
    base_url = models.CharField(max_length=2000)
    default_model = models.CharField(max_length=200, blank=True)
    # The key and the headers, encrypted together with the base URL.
    sealed = models.TextField(blank=True)

    offered = models.BooleanField(default=False)
    # One a line.
    offered_models = models.TextField(blank=True, max_length=10_000)
    daily_tokens = models.PositiveIntegerField(default=200_000)
    most_output_tokens = models.PositiveIntegerField(default=4096, validators=[MinValueValidator(16)])

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def model_names(self) -> list[str]:
        return self.offered_models.replace(",", " ").split()


class KnownAddress(models.Model):
    """Outlives its provider: stored runs may name it, and must go on being shared without it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    base_url = models.TextField()

    def __str__(self) -> str:
        return str(self.pk)

    @classmethod
    def note(cls, owner_id: int, base_url: str) -> None:
        if not cls.objects.filter(owner=owner_id, base_url=base_url).exists():
            cls.objects.create(owner_id=owner_id, base_url=base_url)


class DailyUse(models.Model):
    """Of an offered provider, by one member. Tokens include what running requests have reserved."""

    provider = models.ForeignKey(Provider, models.SET_NULL, null=True)
    provider_name = models.CharField(max_length=100)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    day = models.DateField()
    tokens = models.BigIntegerField(default=0)
    requests = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["provider", "user", "day"], name="one_use_per_day")]

    def __str__(self) -> str:
        return f"{self.day}: {self.tokens}"


class SimulatorState(models.Model):
    """What the Simulator remembers behind a response id."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    response_id = models.CharField(max_length=100)
    state = models.TextField()
    stored_at = models.DateTimeField(auto_now=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "response_id"], name="one_state_per_response")
        ]

    def __str__(self) -> str:
        return self.response_id


class ToolSecret(models.Model):
    """An HTTP tool's headers, encrypted together with its host."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    sealed = models.TextField()

    def __str__(self) -> str:
        return str(self.pk)
