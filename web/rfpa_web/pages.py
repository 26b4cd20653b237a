"""The browser's pages."""

from fastapi import APIRouter

from rfpa_web.guarding import GuardedRoute

router = APIRouter(route_class=GuardedRoute)
