<?xml version="1.0" ?>
<State openmmVersion="8.6.1" stepCount="0" time="0" type="State" version="1">
	<PeriodicBoxVectors>
		<A x="3" y="0" z="0"/>
		<B x="0" y="3" z="0"/>
		<C x="0" y="0" z="3"/>
	</PeriodicBoxVectors>
	<Positions>
		<Position x="0" y="0" z="0"/>
		<Position x=".1" y="0" z="0"/>
		<Position x="0" y=".5" z=".25"/>
	</Positions>
</State>
