package dev.kermes.server.types;

/** A circle or a box on the Earth, which reaches so many metres from its centre to each side. */
public record Region(Place centre, double halfWidth, double halfHeight, boolean round) {
    /** The distance from the centre in metres, or NaN for a place outside. */
    double locate(Place place) {
        if (round) {
            double metres = centre.metresTo(place);
            return metres <= halfWidth ? metres : Double.NaN;
        }
        // A box's width is measured at the latitude of the place.
        boolean inside = centre.metresToLatitudeOf(place) <= halfHeight
                && place.metresTo(new Place(centre.longitude(), place.latitude())) <= halfWidth;
        return inside ? centre.metresTo(place) : Double.NaN;
    }

    /** How many metres the farthest point is from the centre, were the Earth flat. */
    double reach() {
        return round ? halfWidth : Math.sqrt(halfWidth * halfWidth + halfHeight * halfHeight);
    }

    /** No place inside is more degrees north or south of the centre. */
    double latitudeReach() {
        return Math.min(halfHeight / Place.EARTH_RADIUS_METRES / Place.RADIANS, 180);
    }

    /** No place inside is more degrees east or west of the centre. Degrees are shortest on the side towards the pole. */
    double longitudeReach() {
        double latitude = Math.min(Math.abs(centre.latitude()) + latitudeReach(), Place.MAX_LATITUDE);
        double halfAngle = Math.min(halfWidth / Place.EARTH_RADIUS_METRES, Math.PI) / 2;
        double sine = Math.sin(halfAngle) / Math.cos(latitude * Place.RADIANS);
        return 2 * Math.asin(Math.min(sine, 1)) / Place.RADIANS;
    }
}
