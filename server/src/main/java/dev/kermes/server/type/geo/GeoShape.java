package dev.kermes.server.type.geo;

/** A circle or a box on the Earth, which reaches so many metres from its centre to each side. */
record GeoShape(GeoPoint centre, double halfWidth, double halfHeight, boolean round) {
    /** The distance from the centre in metres, or NaN for a place outside. */
    double locate(GeoPoint place) {
        if (round) {
            double metres = centre.metresTo(place);
            return metres <= halfWidth ? metres : Double.NaN;
        }
        // A box's width is measured at the latitude of the place.
        boolean inside = centre.metresToLatitudeOf(place) <= halfHeight
                && place.metresTo(new GeoPoint(centre.longitude(), place.latitude())) <= halfWidth;
        return inside ? centre.metresTo(place) : Double.NaN;
    }

    /** How many metres the farthest point is from the centre, were the Earth flat. */
    double reach() {
        return round ? halfWidth : Math.sqrt(halfWidth * halfWidth + halfHeight * halfHeight);
    }

    /** No place inside is more degrees north or south of the centre. */
    double latitudeReach() {
        return Math.min(halfHeight / GeoPoint.EARTH_RADIUS_METRES / GeoPoint.RADIANS, 180);
    }

    /** No place inside is more degrees east or west of the centre. Degrees are shortest on the side towards the pole. */
    double longitudeReach() {
        double latitude = Math.min(Math.abs(centre.latitude()) + latitudeReach(), GeoPoint.MAX_LATITUDE);
        double halfAngle = Math.min(halfWidth / GeoPoint.EARTH_RADIUS_METRES, Math.PI) / 2;
        double sine = Math.sin(halfAngle) / Math.cos(latitude * GeoPoint.RADIANS);
        return 2 * Math.asin(Math.min(sine, 1)) / GeoPoint.RADIANS;
    }
}
